"""Addresses of pictures that are kept elsewhere. Browsers fetch them; the server never does."""

import re

# Strict, since an allowed host is written into a header, and since a browser must find the same
# host in an address as we do.
_HOST = re.compile(r"(?:[a-z0-9-]{1,63}\.)+[a-z0-9-]{1,63}(?::[0-9]{1,5})?", re.ASCII)
_ADDRESS = re.compile(r"https://([^/?#]+)(?:[/?#][^\x00-\x1f]*)?", re.IGNORECASE | re.ASCII)


def picture_host(url: str) -> str:
    """The host of an https address, or "" for anything else."""
    address = _ADDRESS.fullmatch(url)
    host = address[1].lower().removesuffix(":443") if address else ""
    return host if _HOST.fullmatch(host) else ""


def check_picture_url(url: str) -> None:
    if url and not picture_host(url):
        raise ValueError("Give an address that starts with https://, such as a browser shows.")


def check_hosts(hosts: str) -> None:
    for host in hosts.split():
        if not _HOST.fullmatch(host):
            raise ValueError(f"“{host[:60]}” is no host name. One looks like cdn.example.com.")
