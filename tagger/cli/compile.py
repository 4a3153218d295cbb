"""`tagger compile`."""

import click

from tagger.cli import console


@click.command("compile")
def compile_kernels() -> None:
    """Compile every kernel into the cache, so that no later run waits for one.

    \b
    Example, in a Dockerfile:
      RUN tagger compile
    """
    import warnings

    from tagger import exercises
    from tagger.errors import TaggerError, TaggerWarning

    console.announce_compiling()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", category=TaggerWarning)  # They are about toy data.
            warnings.filterwarnings("error", "compiled kernels cannot be kept")
            exercises.run_all()
    except TaggerWarning as warning:
        raise TaggerError(str(warning)) from None
    console.notice("Every kernel is in the cache.")
