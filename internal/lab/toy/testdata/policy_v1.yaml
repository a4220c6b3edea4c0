format_version: 1
clearance: 0.65
kp: 0.5
speed: 0.9
