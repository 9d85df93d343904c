"""``stratnet describe``."""

import json
from dataclasses import asdict

from stratnet.cli.options import Json, NetworkOptions


def describe(source: NetworkOptions, as_json: Json = False) -> None:
    """Say what a network holds, and how it was read."""
    from stratnet.network.description import describe_file

    found = describe_file(**asdict(source))
    print(json.dumps(found.to_dict(), indent=2) if as_json else found.summary())
