"""The environment that keeps a simulation or a replay away from every robot. It needs no ROS."""

import shlex
from collections.abc import Mapping

ZENOH = 'rmw_zenoh_cpp'
# The last domain whose ports fit in 16 bits.
MAX_DOMAIN = 232

# Each of these can name a peer beyond this machine, or a router or server that leads to one.
PEER_SETTINGS = ('CYCLONEDDS_URI', 'FASTDDS_DEFAULT_PROFILES_FILE', 'FASTRTPS_DEFAULT_PROFILES_FILE',
                 'FASTDDS_ENVIRONMENT_FILE', 'ROS2_EASY_MODE', 'ROS_DISCOVERY_SERVER', 'ROS_STATIC_PEERS',
                 'ZENOH_CONFIG_OVERRIDE', 'ZENOH_ROUTER_CONFIG_URI', 'ZENOH_SESSION_CONFIG_URI')

# Variables by name. One whose value is None is to be unset.
Changes = dict[str, str | None]


def confinement(domain: int, rmw: str, shell: Mapping[str, str]) -> Changes:
    """Return the changes to the shell's environment that put a process in a domain of its own on this machine."""
    if not 0 <= domain <= MAX_DOMAIN:
        raise ValueError(f'domain:={domain} is not from 0 to {MAX_DOMAIN}')
    if domain == int(shell.get('ROS_DOMAIN_ID') or 0):
        raise ValueError(f"domain:={domain} is this shell's ROS_DOMAIN_ID, where a robot may listen; choose another")
    changes: Changes = {name: None for name in PEER_SETTINGS if name in shell}
    changes['ROS_DOMAIN_ID'] = str(domain)
    if rmw == ZENOH:  # which has no localhost mode
        changes['ZENOH_CONFIG_OVERRIDE'] = zenoh_links(listen='tcp/127.0.0.1:0', connect=router_address(domain))
        return changes
    changes['SKIP_DEFAULT_XML_FILE'] = '1'  # a Fast DDS profile in the working folder can name peers too
    if shell.get('ROS_DISTRO', '') < 'iron':
        changes['ROS_LOCALHOST_ONLY'] = '1'
    else:
        changes['ROS_AUTOMATIC_DISCOVERY_RANGE'] = 'LOCALHOST'
    return changes


def router_environment(domain: int) -> dict[str, str]:
    """Return the settings of the domain's own Zenoh router, which connects to no other."""
    return {'ZENOH_CONFIG_OVERRIDE': zenoh_links(listen=router_address(domain), connect='')}


def router_address(domain: int) -> str:
    """Return the first of the ports that DDS gives the domain, so that each domain has its own router."""
    return f'tcp/127.0.0.1:{7400 + 250 * domain}'


def zenoh_links(listen: str, connect: str) -> str:
    peers = f'"{connect}"' if connect else ''
    return f'scouting/multicast/enabled=false;listen/endpoints=["{listen}"];connect/endpoints=[{peers}]'


def shell_line(changes: Changes) -> str:
    """Return the line that makes the same changes in a terminal."""
    exported = [f'{name}={shlex.quote(value)}' for name, value in changes.items() if value is not None]
    unset = [name for name, value in changes.items() if value is None]
    return 'export ' + ' '.join(exported) + ('; unset ' + ' '.join(unset) if unset else '')
