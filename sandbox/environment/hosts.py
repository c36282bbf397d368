"""How programs say that they could not reach a host."""

import re

UNRESOLVED = re.compile(
    r"name resolution|Name or service not known|getaddrinfo|EAI_AGAIN|ENOTFOUND|NameResolutionError|gaierror"
    r"|[Cc]ould not resolve host|Network is unreachable|ENETUNREACH|no such host"
    r"|dns error|NoResolverConfiguration"
    r"|failed to lookup address|dial (?:tcp|udp).*lookup|could not translate host name|failed to resolve host"
    r"|Unknown (?:MySQL )?server host|Unable to connect\. Is the computer able"
)
HOST = re.compile(
    r"""(?:host(?: ?name)?[ =:]+|Failed to resolve |ENOTFOUND |EAI_AGAIN |connecting to |lookup |https?://)"""
    r"""['"]?(?:[^\s/@]+@)?([a-z0-9][\w.-]*[a-z0-9])"""
)
_DOWNLOAD_FAILED = re.compile(
    r"Failed to (?:connect|fetch|download)|unable to access|ETIMEDOUT|ECONNREFUSED|tunnel|connect to host"
)


def unreached_hosts(output: str) -> list[str]:
    lines = [line for line in output.splitlines() if UNRESOLVED.search(line) or _DOWNLOAD_FAILED.search(line)]
    return list(dict.fromkeys(host for line in lines for host in HOST.findall(line) if "." in host))
