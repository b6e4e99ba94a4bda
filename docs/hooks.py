"""What MkDocs needs beyond its settings, so that the same pages read well in the repository too."""

import html
import re
from importlib import import_module
from pathlib import Path
from typing import Any

import griffe
import typer
from latex2mathml.converter import convert
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from crib_agents.cli import app

ROOT = Path(__file__).parents[1]
TOP_FILES = "README.md", "CONTRIBUTING.md", "CHANGELOG.md", "CITATION.cff", "LICENSE"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """In the site, the files at the top of the repository lie beside the other pages."""
    for name in TOP_FILES:
        files.append(File.generated(config, name, abs_src_path=str(ROOT / name)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    if page.file.src_uri in TOP_FILES:
        return re.sub(r'(\]\(|src=")docs/', r"\1", markdown)
    markdown = re.sub(rf"\.\./(?={'|'.join(TOP_FILES)})", "", markdown)
    markdown = re.sub(r"<!-- names of ([\w.]+) -->", lambda found: _names(found[1]), markdown)
    return re.sub("<!-- commands -->", lambda _: _commands(), markdown)


def on_page_content(content: str, **_: Any) -> str:
    """Browsers draw MathML themselves, so formulas need no script and no network."""

    def mathml(found: re.Match[str]) -> str:
        display = "block" if found[1] == "[" else "inline"
        return convert(html.unescape(found[2]), display=display)

    return re.sub(r'(?<=class="arithmatex">)\\([(\[])(.*?)\\[)\]]', mathml, content, flags=re.S)


class FieldComments(griffe.Extension):
    """A field is described by the comment at the end of its line."""

    def on_attribute_instance(self, *, attr: griffe.Attribute, **_: Any) -> None:
        if comment := "".join(attr.lines[-1:]).partition("  # ")[2]:
            attr.docstring = griffe.Docstring(comment, parent=attr)


def _names(package: str) -> str:
    return "\n\n".join(f"::: {package}.{name}" for name in import_module(package).__all__)


def _commands() -> str:
    group: Any = typer.main.get_command(app)
    return "\n".join(line for each in group.commands.values() for line in _command(each))


def _command(command: Any) -> list[str]:
    context = typer.Context(command, info_name=command.name)
    lines = [f"## crib {command.name}", "", command.help, ""]
    example = command.epilog.removeprefix("Example: ")
    lines += ["```sh", example, "```", "", "| Takes | Meaning |", "|---|---|"]
    for parameter in command.params:
        written, meaning = parameter.get_help_record(context)
        if parameter.param_type_name == "argument":
            written = parameter.metavar or parameter.name.upper()
        lines.append(f"| `{written}` | {html.escape(meaning)} |")
    return [*lines, ""]
