"""The settings of a run. The defaults are those of `quick`."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)
from pydantic_core import PydanticCustomError

from crib_agents.players.baselines import BASELINES
from crib_agents.support.user_code.naming import is_code_name, split_code_name
from crib_env.cards import parse_ranks
from crib_env.envs.options import Options
from crib_env.errors import listed
from crib_env.observations.registry import NAMES
from crib_env.rewards import REWARDS
from crib_env.rules import FULL_BOARD, Rules

VERSION = 1
SELF = "self"  # Among the opponents: the learner's own past snapshots.
MAX_COUNT = 10**12  # Of steps or games: years of work, and far within 64 bits.
MAX_ROLLOUT = 1 << 22
_GAME_STEPS = 64  # A learner makes about half as many choices in a game.


def _whole(value: Any) -> Any:
    """Read a number like 5e6 as the whole number that it is."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _as_text(value: Any) -> Any:
    """Turn the ranks 456, which YAML reads as a number, back into text."""
    return str(value) if type(value) is int else value


def weighted(value: Any) -> Any:
    """Give equal weights to a list of names, or to one name."""
    names = [value] if isinstance(value, str) else value
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return dict.fromkeys(names, 1.0)
    return value


def _as_names(value: Any) -> Any:
    """Make a list of one name, and write a baseline's name as its results have it."""
    names = [_as_text(each) for each in (value if isinstance(value, list) else [value])]
    if not all(isinstance(name, str) for name in names):
        return value
    return list(dict.fromkeys(n.lower() if n.lower() in BASELINES else n for n in names))


def _built_in_or_code(*names: str) -> AfterValidator:
    def check(value: str) -> str:
        if is_code_name(value):
            split_code_name(value)
            return value
        if value.lower() not in names:
            choices = listed([*map(repr, names), "a name like py:file.py:name"])
            raise PydanticCustomError("choice", "Input should be {choices}", {"choices": choices})
        return value.lower()

    return AfterValidator(check)


AnyCase = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
Whole = Annotated[int, BeforeValidator(_whole)]
Count = Annotated[Whole, Field(ge=1, le=MAX_COUNT)]
Size = Annotated[Count, Field(le=1 << 20)]
Layers = list[Annotated[Count, Field(le=1 << 13)]]
Games = Annotated[Whole, Field(ge=4, le=MAX_COUNT)]
Switch = Annotated[bool, Field(strict=False)]  # People also write yes, no, on and off.
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Names = Annotated[list[str], BeforeValidator(_as_names), Field(min_length=1)]
Mix = Annotated[dict[str, Weight], BeforeValidator(weighted)]


class Section(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


class OwnSettings(Section):
    """A learner's own settings. They are converted: 1e3 to an int, and a list to a tuple."""

    model_config = ConfigDict(strict=False)


class RulesSection(Section):
    target: Annotated[Whole, Field(ge=1, le=FULL_BOARD)] = FULL_BOARD
    stinkhole: Switch = False
    scoring: Annotated[Literal["games", "acc", "casual"] | None, AnyCase] = None

    def rules(self) -> Rules:
        return Rules(self.target, self.stinkhole, self.scoring)


class Config(Section):
    """What every algorithm shares."""

    opponents_search: ClassVar[bool] = False  # In training. For most learners that is too slow.
    version: int = VERSION
    algorithm: str
    seed: Annotated[Whole, Field(ge=0)] = 0
    device: Annotated[str, AnyCase] = "cpu"
    threads: Annotated[Count, Field(le=1024)] = 1
    steps: Count = 2_500_000
    round_steps: Count = 131_072
    rules: RulesSection = RulesSection()
    opponents: Mix = {"heuristic": 3.0, SELF: 1.0}
    snapshots: Count = 4
    validations: Annotated[Whole, Field(ge=0, le=MAX_COUNT)] = 10
    validation_opponents: Names = list(BASELINES)
    validation_games: Games = 2_000
    evaluation_games: Games = 20_000

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """Return the section that is the learner's own."""

    def players(self) -> list[str]:
        """Return the names of the players that a run loads."""
        judges = [name for name in self.validation_opponents if name not in BASELINES]
        return list(dict.fromkeys([*self.trains_against(), *judges]))

    def trains_against(self) -> list[str]:
        """Return the names of its opponents in training, other than itself."""
        return [name for name, weight in self.opponents.items() if weight and name.lower() != SELF]

    def code(self) -> list[str]:
        """Return the `py:` names of its algorithm, observation, reward and network."""
        return []

    def files(self) -> list[str]:
        """Return the data files that a run reads."""
        return []

    def pegging_ranks(self) -> str | None:
        """Return the ranks of the deck, if a run learns the pegging game."""
        return None

    @model_validator(mode="after")
    def _has_an_opponent(self) -> Self:
        if not any(self.opponents.values()):
            raise ValueError("opponents needs at least one weight above 0")
        return self


class EnvConfig(Config):
    """The settings of a learner that plays in the environments."""

    observation: Annotated[str, _built_in_or_code(*NAMES)] = "features"
    reward: Annotated[str, _built_in_or_code(*REWARDS)] = "skill"
    episode: Annotated[Literal["auto", "game", "deal", "discard", "pegging"], AnyCase] = "auto"
    ranks: Annotated[str, BeforeValidator(_as_text)] | None = None

    def code(self) -> list[str]:
        return [*filter(is_code_name, (self.algorithm, self.observation, self.reward))]

    def pegging_ranks(self) -> str | None:
        return parse_ranks(self.ranks or "all") if self.chosen_episode() == "pegging" else None

    def chosen_episode(self) -> str:
        shortest = "deal" if self.reward in ("points", "skill") else "game"
        shortest = shortest if self.ranks is None else "pegging"
        return shortest if self.episode == "auto" else self.episode

    @model_validator(mode="after")
    def _reward_fits_episode(self) -> Self:
        reward = "points" if is_code_name(self.reward) else self.reward
        Options(self.rules.rules(), reward=reward, episode=self.chosen_episode(), ranks=self.ranks)
        return self


class OwnConfig(EnvConfig):
    """The settings of a learner that declares its own, which are in the section `learner`."""

    learner: dict[str, Any] = {}

    def settings(self) -> dict[str, Any]:
        return self.learner


class PPOSection(Section):
    envs: Size = 512
    n_steps: Annotated[Size, Field(ge=2)] = 16
    batch_size: Annotated[Count, Field(ge=2)] = 1024
    epochs: Count = 2
    learning_rate: Positive = 2e-3
    gamma: Share = 1.0
    gae_lambda: Share = 0.7
    clip_range: Positive = 0.2
    entropy: Weight = 0.01
    policy_layers: Layers = [128, 128]
    value_layers: Layers = [64, 64]
    network: Annotated[str, _built_in_or_code()] | None = None
    start: str | None = None
    imitate: str | None = None
    imitation_epochs: Count = 4

    @model_validator(mode="after")
    def _rollout_fits(self) -> Self:
        if (rollout := self.envs * self.n_steps) > MAX_ROLLOUT:
            raise ValueError(
                f"ppo.envs × ppo.n_steps may be at most {MAX_ROLLOUT:,}, since a rollout is held "
                f"in memory, not {rollout:,}"
            )
        if rollout % self.batch_size == 1:
            raise ValueError("ppo.batch_size leaves a last minibatch of one step, which is too few")
        return self


class PPOConfig(EnvConfig):
    algorithm: Annotated[Literal["ppo"], AnyCase] = "ppo"
    ppo: PPOSection = PPOSection()

    def settings(self) -> dict[str, Any]:
        return self.ppo.model_dump()

    def players(self) -> list[str]:
        return [*super().players(), *filter(None, [self.ppo.start])]

    def code(self) -> list[str]:
        return [*super().code(), *filter(None, [self.ppo.network])]

    def files(self) -> list[str]:
        return [*filter(None, [self.ppo.imitate])]

    @model_validator(mode="after")
    def _games_end(self) -> Self:
        least, rollout = _GAME_STEPS * self.ppo.envs, self.ppo.envs * self.ppo.n_steps
        round_steps = max(min(self.round_steps, self.steps), rollout)
        if self.chosen_episode() == "game" and round_steps < least:
            raise ValueError(
                f"games start anew each round, so for them to end, steps and round_steps must be "
                f"at least {_GAME_STEPS} × ppo.envs, which is {least:,}"
            )
        return self


class ValueSection(Section):
    deals: Size = 2_048
    batch_size: Annotated[Count, Field(ge=2)] = 1024
    optimizer: Annotated[Literal["adamw", "muon"], AnyCase] = "adamw"
    learning_rate: Positive = 3e-3
    weight_decay: Weight = 0.01
    points_weight: Weight = 0.25
    endgame_weight: Positive = 3.0
    trace: Share = 0.5
    explore: Positive = 0.4
    explore_last: Positive = 0.1
    pegging_layers: Layers = [128, 128]
    discard_layers: Layers = [64, 64]
    start: str | None = None
    search: Switch = False


class ValueConfig(Config):
    algorithm: Annotated[Literal["value"], AnyCase] = "value"
    steps: Count = 2_000_000
    round_steps: Count = 32_768
    opponents: Mix = {SELF: 1.0}
    snapshots: Annotated[Whole, Field(ge=0, le=MAX_COUNT)] = 0
    value: ValueSection = ValueSection()

    def settings(self) -> dict[str, Any]:
        return self.value.model_dump()

    def players(self) -> list[str]:
        return [*super().players(), *filter(None, [self.value.start])]


class BlueprintSection(Section):
    ranks: Annotated[str, BeforeValidator(_as_text)] = "all"
    iterations: Count = 50
    tremble: Annotated[float, Field(gt=0, lt=1)] = 0.01
    least_reach: Share = 1e-7
    plays: Annotated[Count, Field(lt=1 << 16)] = 10_000


class BlueprintConfig(Config):
    algorithm: Annotated[Literal["blueprint"], AnyCase] = "blueprint"
    steps: Count = 1_500_000
    round_steps: Count = 500_000
    opponents: Mix = {SELF: 1.0}
    snapshots: Annotated[Whole, Field(ge=0, le=MAX_COUNT)] = 0
    blueprint: BlueprintSection = BlueprintSection()

    def settings(self) -> dict[str, Any]:
        return self.blueprint.model_dump()

    @model_validator(mode="after")
    def _plays_itself(self) -> Self:
        parse_ranks(self.blueprint.ranks)
        if self.trains_against():
            raise ValueError("the blueprint learner plays only itself, so opponents must be self")
        return self


class RolloutsSection(Section):
    games: Size = 2_048
    tries: Annotated[Count, Field(ge=2, le=15)] = 4
    starters: Annotated[Count, Field(le=64)] = 8
    played_share: Annotated[Positive, Field(le=1)] = 0.3
    discard_batch: Count = 128
    play_batch: Count = 512
    learning_rate: Positive = 0.004
    weight_decay: Weight = 0.05
    points_weight: Weight = 0.06
    points_weight_last: Weight = 0.02
    explore_discards: Weight = 0.5
    explore_plays: Weight = 0.15
    discard_layers: Layers = [128, 128]
    play_layers: Layers = [128, 128]
    start: str | None = None


class RolloutsConfig(Config):
    algorithm: Annotated[Literal["rollouts"], AnyCase] = "rollouts"
    steps: Count = 1_200_000
    round_steps: Count = 300_000
    opponents: Mix = {SELF: 1.0}
    snapshots: Annotated[Whole, Field(ge=0, le=MAX_COUNT)] = 0
    rollouts: RolloutsSection = RolloutsSection()

    def settings(self) -> dict[str, Any]:
        return self.rollouts.model_dump()

    def players(self) -> list[str]:
        return [*super().players(), *filter(None, [self.rollouts.start])]


class EndgameSection(Section):
    deals: Annotated[Count, Field(le=1 << 16)] = 512
    tries: Annotated[Count, Field(ge=2, le=15)] = 4
    slips: Share = 0.05
    watched_share: Annotated[Positive, Field(le=1)] = 0.04
    search_within: Annotated[Whole, Field(ge=0, le=4)] = 3
    pegging_rounds: Annotated[Whole, Field(ge=0)] = 0
    searched_rounds: Annotated[Whole, Field(ge=0)] = 0
    learning_rate: Positive = 0.002
    weight_decay: Weight = 0.03
    discard_layers: Layers = [192, 128, 64]
    play_layers: Layers = [192, 64, 64]
    keep_layers: Layers = [64, 32]
    start: str | None = None


class EndgameConfig(Config):
    opponents_search: ClassVar[bool] = True
    algorithm: Annotated[Literal["endgame"], AnyCase] = "endgame"
    steps: Count = 1_024_000
    round_steps: Count = 256_000
    opponents: Mix = {SELF: 1.0}
    snapshots: Annotated[Whole, Field(ge=0, le=0)] = 0
    endgame: EndgameSection = EndgameSection()

    def settings(self) -> dict[str, Any]:
        return self.endgame.model_dump()

    def players(self) -> list[str]:
        return [*super().players(), *filter(None, [self.endgame.start])]

    @model_validator(mode="after")
    def _has_one_opponent(self) -> Self:
        if sum(weight > 0 for weight in self.opponents.values()) > 1:
            raise ValueError("the endgame learner has one opponent: self, or another player")
        others = (weight for name, weight in self.opponents.items() if name.lower() != SELF)
        if (self.endgame.pegging_rounds or self.endgame.searched_rounds) and any(others):
            raise ValueError(
                "endgame.pegging_rounds and searched_rounds are only for a run against itself"
            )
        return self


class Algorithm(NamedTuple):
    """A shipped learner. With a `config` here, its settings are checked without torch."""

    learner: str  # As `module:Class`, in `training/learners/`.
    config: type[Config] = OwnConfig


ALGORITHMS = {
    "ppo": Algorithm("ppo:PPOLearner", PPOConfig),
    "rollouts": Algorithm("rollouts:RolloutLearner", RolloutsConfig),
    "value": Algorithm("value:ValueLearner", ValueConfig),
    "blueprint": Algorithm("blueprint:BlueprintLearner", BlueprintConfig),
    "endgame": Algorithm("endgame.learner:EndgameLearner", EndgameConfig),
}
