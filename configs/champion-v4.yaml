# The recipe of champion-v4: self-play in the endgame, on top of the tables of champion-v3.
algorithm: endgame
seed: 0
device: cpu
steps: 11_776_000
round_steps: 512_000
validations: 1
validation_games: 200
evaluation_games: 1_000
endgame:
  pegging_rounds: 9
  searched_rounds: 2
