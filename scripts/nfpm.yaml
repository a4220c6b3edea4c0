# The Debian package. scripts/deb sets the variables, and gathers the files.
# Installing or upgrading it starts and stops nothing, since a robot may be driving.
name: ood-monitor
version: ${OOD_VERSION}
arch: ${OOD_ARCHITECTURE}
section: science
maintainer: The ood_monitor project <maintainers@ood-monitor.invalid>
license: Apache-2.0
description: |
  out-of-distribution monitor and command mux for ROS 2 robots
  Scores a robot's signals against a fitted model, latches a fallback flag when
  the robot stops responding as it did, and hands it to a cautious policy.
depends:
  - ${OOD_DEPENDS}
contents:
  - {src: prefix, dst: /opt/ood_monitor, type: tree}
  - {src: /opt/ood_monitor/bin/oodctl, dst: /usr/bin/oodctl, type: symlink}
  - {src: prefix/share/ood_monitor/config/robot.yaml, dst: /etc/ood_monitor/robot.yaml, type: config|noreplace}
  - {src: prefix/share/ood_monitor/LICENSE, dst: /usr/share/doc/ood-monitor/copyright}
  - {src: ood_monitor.service, dst: /lib/systemd/system/ood_monitor.service, file_info: {mode: 0644}}
  - {src: completion.bash, dst: /usr/share/bash-completion/completions/oodctl}
  - {src: completion.fish, dst: /usr/share/fish/vendor_completions.d/oodctl.fish}
