"""Templates become responses here, with the headers that keep a family's text from running."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from homelore import __version__

_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
)

TEMPLATES = Environment(
    loader=PackageLoader("homelore.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["version"] = __version__

STATIC = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))


def render(
    template: str, /, *, status: int = 200, form_leads_to: str = "", **context: object
) -> HTMLResponse:
    """`form_leads_to` is another origin that the page's form may end up at, by a redirect."""
    headers = {
        "Content-Security-Policy": f"{_POLICY} {form_leads_to}".strip(),
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
    }
    return HTMLResponse(TEMPLATES.get_template(template).render(context), status, headers)
