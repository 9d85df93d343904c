"""``python -m stratnet``, for where the ``stratnet`` script is not on the path."""

from stratnet.cli import main

if __name__ == "__main__":
    main()
