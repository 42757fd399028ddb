"""Command-line flags, made from the fields of an `Options` class."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Collection
from typing import Any

from engine.common.options import Options, link_parameters, option_name


def add_flags(parser: ArgumentParser, options: type[Options], skip: Collection[str] = ()) -> None:
    for name, field in options.model_fields.items():
        if name in skip:
            continue
        flag = f"--{option_name(name)}"
        text = (field.description or "").replace("%", "%%")
        if field.annotation in (bool, bool | None):
            parser.add_argument(flag, action=BooleanOptionalAction, help=text)
        else:
            if field.default and not (field.is_required() or text.endswith("]")):
                text += f" [{link_parameters({'value': field.default})['value']}]"
            parser.add_argument(flag, help=text)


def given_flags(args: Namespace, options: type[Options]) -> dict[str, Any]:
    return {k: v for k, v in vars(args).items() if k in options.model_fields and v is not None}
