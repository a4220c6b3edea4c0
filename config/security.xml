<?xml version="1.0" encoding="UTF-8"?>
<!--
  Who may do what, under ROS 2 security. Give each profile your robot's namespace, and then:

    ros2 security generate_artifacts -k KEYSTORE -p security.xml
    ros2 launch ood_monitor robot.launch.py enclave:=/ood ...

  A person's ros2 commands need ROS_SECURITY_ENCLAVE_OVERRIDE=/ood/operator.
  Grant no other enclave a pattern that covers publishing on ood_monitor/* or calling
  ood_monitor/* and ood_mux/*.
-->
<policy version="0.2.0">
  <enclaves>
    <enclave path="/ood/ood_monitor">
      <profiles>
        <profile ns="/" node="ood_monitor">
          <topics subscribe="ALLOW">
            <topic>/*</topic> <!-- a model may watch any topic -->
          </topics>
          <topics publish="ALLOW">
            <topic>~/*</topic>
            <topic>/diagnostics</topic>
            <topic>/parameter_events</topic>
            <topic>/rosout</topic>
          </topics>
          <services reply="ALLOW">
            <service>~/*</service>
          </services>
        </profile>
      </profiles>
    </enclave>

    <enclave path="/ood/ood_mux">
      <profiles>
        <profile ns="/" node="ood_mux">
          <topics subscribe="ALLOW">
            <topic>/*</topic>
          </topics>
          <topics publish="ALLOW">
            <!-- The outputs of every stack:=. Keep the one that you use, or add your own. -->
            <topic>cmd_vel</topic>
            <topic>cmd_vel_base</topic>
            <topic>cmd_vel_limited</topic>
            <topic>diff_drive_controller/cmd_vel</topic>
            <topic>nav_vel</topic>
            <topic>speed_limit</topic>
            <topic>~/*</topic>
            <topic>/diagnostics</topic>
            <topic>/parameter_events</topic>
            <topic>/rosout</topic>
          </topics>
          <services reply="ALLOW">
            <service>~/*</service>
          </services>
        </profile>
      </profiles>
    </enclave>

    <enclave path="/ood/operator">
      <profiles>
        <profile ns="/" node="operator">
          <topics subscribe="ALLOW">
            <topic>/*</topic>
          </topics>
          <topics publish="ALLOW">
            <topic>/parameter_events</topic>
            <topic>/rosout</topic>
          </topics>
          <services request="ALLOW">
            <service>ood_monitor/*</service>
            <service>ood_mux/*</service>
          </services>
          <services reply="ALLOW">
            <service>/_ros2cli*</service>
          </services>
        </profile>
      </profiles>
    </enclave>
  </enclaves>
</policy>
