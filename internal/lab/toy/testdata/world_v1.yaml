format_version: 1
gain: 2.2
drag: 3.4
delay: 1
sensor_noise: 0.05
process_noise: 0.03
