<!-- The arm of arm.urdf. URDF's roll, pitch and yaw are about fixed axes. -->
<mujoco>
  <compiler angle="radian" eulerseq="XYZ"/>
  <worldbody>
    <body name="upper" pos="0 0 1" euler="0.2 0.4 -0.3">
      <inertial pos="0.02 0.01 -0.15" euler="0.3 -0.2 0.5" mass="1.2" diaginertia="0.012 0.010 0.004"/>
      <joint name="shoulder" axis="0 1 0" range="-3 3" damping="0.05"/>
      <body name="lower" pos="0.03 0 -0.3" euler="-0.5 0.1 0.7">
        <inertial pos="0 0.02 -0.12" euler="-0.6 0.4 0.1" mass="0.7" diaginertia="0.006 0.005 0.002"/>
        <joint name="elbow" axis="1 0 0" damping="0.02"/>
        <body name="flange" pos="0 0 -0.25" euler="0.3 0 0.2">
          <body name="hand" pos="0 0.01 -0.02" euler="0 0.6 0">
            <inertial pos="0.03 0 -0.04" euler="0.2 0.9 -0.3" mass="0.4" diaginertia="0.002 0.0015 0.001"/>
            <joint name="wrist" axis="0 0.6 0.8" damping="0.01"/>
            <body name="load" pos="0.05 0 -0.08" euler="0.1 0.2 0.3">
              <inertial pos="0 0.01 0" euler="0.5 0 0" mass="0.1" diaginertia="0.0002 0.0003 0.0004"/>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
</mujoco>
