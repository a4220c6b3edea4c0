<!-- A 40 kg warehouse base: two driven wheels and a caster in front. The origin of
     "base" is the middle of the axle. Only these three touch the floor, and as
     spheres they do so at one point each, which keeps a step cheap. robot.go sets
     the load, the grip, the tyres' radii and the wheels' drag. -->
<mujoco model="warehouse base">
  <option timestep="0.01" cone="elliptic" impratio="3" tolerance="1e-6"/>
  <size nconmax="8" njmax="32"/>
  <default>
    <geom contype="1" conaffinity="0"/>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" contype="0" conaffinity="1" priority="1"/>
    <body name="base" pos="0 0 0.1">
      <freejoint/>
      <inertial pos="0.06 0 0.06" mass="37" diaginertia="0.9 1.3 1.9"/>
      <site name="imu"/>
      <geom name="caster" type="sphere" size="0.04" pos="0.3 0 -0.06" condim="1" priority="2"/>
      <body name="load" pos="0.06 0 0.2">
        <inertial pos="0 0 0" mass="1" diaginertia="0.02 0.03 0.04"/>
      </body>
      <body name="left" pos="0 0.25 0">
        <joint name="left" axis="0 1 0" armature="0.025" frictionloss="0.2"/>
        <geom name="left" type="sphere" size="0.1" mass="1.5"/>
      </body>
      <body name="right" pos="0 -0.25 0">
        <joint name="right" axis="0 1 0" armature="0.025" frictionloss="0.2"/>
        <geom name="right" type="sphere" size="0.1" mass="1.5"/>
      </body>
    </body>
  </worldbody>
  <sensor>
    <accelerometer site="imu"/>
    <gyro site="imu"/>
    <velocimeter site="imu"/>
  </sensor>
</mujoco>
