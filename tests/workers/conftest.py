import pytest

from tests.support.model_servers import AnthropicServer, OpenAIServer
from tests.support.working import use


@pytest.fixture(params=[AnthropicServer, OpenAIServer])
def server(request, monkeypatch):
    """A language model. Anthropic's counts as remote, and the other as local."""
    with request.param() as server:
        use(monkeypatch, server.environment)
        yield server


@pytest.fixture
def embedding_server(family, monkeypatch):
    """The family is left with no embedder, for a worker to load this one."""
    family.embedder = None
    family.reopen()
    with OpenAIServer() as server:
        use(monkeypatch, server.embedder_environment)
        yield server


@pytest.fixture
def start():
    """Run a worker in its thread, with next to no pause after a failure."""
    started = []

    def start(worker, pause=0.01):
        worker.first_wait_seconds = worker.longest_wait_seconds = pause
        started.append(worker)
        worker.thread.start()
        return worker

    yield start
    for worker in started:
        worker.stop()
        worker.thread.join()
