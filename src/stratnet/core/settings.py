"""Settings that are checked before any work starts."""

from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from stratnet.core.checks import spelled
from stratnet.core.errors import InputError


class Checked(BaseModel):
    """Frozen settings. Each field's description says what it may be."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Return the settings, or name the first one that is wrong."""
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            if not first["loc"]:
                raise InputError(first["msg"].removeprefix("Value error, ")) from None
            name = str(first["loc"][0])
        if name not in cls.model_fields:
            close = get_close_matches(name, cls.model_fields, 1)
            fix = f"Did you mean {close[0]!r}?" if close else f"Use {', '.join(cls.model_fields)}."
            raise InputError(f"There is no setting {name!r}. {fix}")
        problem = f"cannot be {values[name]!r}" if name in values else "is missing"
        raise InputError(f"{spelled(name)} {problem}. {cls.model_fields[name].description}")
