from tests.agent_fixtures import serve, served, workspace  # noqa: F401
