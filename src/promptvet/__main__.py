"""`promptvet` and `python -m promptvet`."""

import gc


def run() -> None:
    # Imports make no garbage. The command line turns collection on again once it has loaded.
    gc.disable()
    from promptvet.cli import main

    main(prog_name="promptvet")


if __name__ == "__main__":
    run()
