from tests.threads.conftest import no_patch_is_left  # noqa: F401
