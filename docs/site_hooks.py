"""MkDocs hooks that make a site of pages which are written to be read in the repository.

The README, the changelog and the examples lie outside docs/, and become pages of the site.
Nothing on it needs a network or a server.
"""

import ast
import html
import json
import re
from pathlib import Path

from latex2mathml.converter import convert
from mkdocs.structure.files import File

ROOT = Path(__file__).parents[1]

# A blob may start a worker where a file may not, and search runs in one.
_WORKER = """if (location.protocol === "file:") {
  const script = URL.createObjectURL(new Blob([%s], { type: "text/javascript" }));
  window.Worker = class extends Worker { constructor() { super(script); } };
}
"""


def on_files(files, config):
    made = {
        "index.md": _text("README.md").replace("](docs/", "]("),
        "changelog.md": _text("CHANGELOG.md").replace("](docs/", "]("),
    }
    for path in sorted(ROOT.glob("examples/*.*")):
        made[f"examples/{path.name}.md"] = _listing(path)
    (worker,) = (x for x in files if re.search(r"workers/search\..*\.js$", x.src_uri))
    source = worker.content_string.partition("//# sourceMappingURL")[0]
    made["theme/iframe-worker.js"] = _WORKER % json.dumps(source)
    for uri, content in made.items():
        files.append(File.generated(config, uri, content=content))
    # Source maps, and stemmers for other languages, would be most of the site's size.
    for file in list(files):
        if file.src_uri.endswith(".map") or "/lunr/" in file.src_uri:
            files.remove(file)


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri.startswith("examples/"):
        return markdown
    markdown = re.sub(r"\]\((\.\./)?CHANGELOG.md", "](changelog.md", markdown)
    markdown = markdown.replace("](../README.md", "](index.md")
    return re.sub(r"\]\((?:\.\./)?(examples/[^)]+)\)", r"](\1.md)", markdown)


def on_page_content(content, **_):
    # GitHub needs a bar in a table's code escaped, and Python-Markdown keeps the backslash.
    content = re.sub(r"<td>.*?</td>", lambda cell: cell[0].replace("\\|", "|"), content)
    formula = r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>'
    return re.sub(formula, _mathml, content, flags=re.DOTALL)


def _text(name):
    return (ROOT / name).read_text("utf-8")


def _listing(path):
    """An example's page: what it does, its picture, and its source to copy."""
    source, parts = path.read_text("utf-8"), [f"# {path.name}"]
    if path.suffix == ".py":
        parts.append(ast.get_docstring(ast.parse(source)))
        parts.append(f"![What {path.name} draws](../gallery/{path.stem}.png)")
    parts.append(f"```{'python' if path.suffix == '.py' else 'text'}\n{source}```")
    return "\n\n".join([*parts, "[All examples](../gallery.md)"])


def _mathml(match):
    tag, latex = match.groups()
    display = "block" if tag == "div" else "inline"
    return f'<{tag} class="formula">{convert(html.unescape(latex), display=display)}</{tag}>'
