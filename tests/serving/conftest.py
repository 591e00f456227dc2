from browser_support import browser  # noqa: F401
