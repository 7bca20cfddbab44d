"""The networks. Everything here needs torch."""

from workings.models.network import Network
from workings.models.pointer import Pointer

SOLVERS: dict[str, type[Network]] = {"pointer": Pointer}
