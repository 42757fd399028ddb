"""What Streamlit would send elsewhere, and has no setting to stop."""

from streamlit import net_util


def keep_address_private() -> None:
    """It asks Amazon for this machine's public address, to print it or to check an origin."""
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
