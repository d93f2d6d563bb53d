"""YAML in which no value is lost or guessed at."""

from collections import Counter
from typing import Any

import yaml


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        for name, count in Counter(str(key.value) for key, _ in node.value).items():
            if count > 1:
                raise yaml.YAMLError(f"{name} is given {count} times, so keep one")
        return node


# YAML's own types take `010` for 8, `1:30` for 90 and `yes` for a count of 1.
_Loader.yaml_implicit_resolvers = {
    first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}


def parse_yaml(text: str) -> Any:
    """Values stay text, for the type of their setting to read."""
    return yaml.load(text, _Loader)
