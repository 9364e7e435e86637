from annotation.auditing import checks


def register() -> None:
    checks.register()
