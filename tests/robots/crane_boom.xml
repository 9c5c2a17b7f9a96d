<mujocoinclude>
  <frame pos="0 0 -0.05" euler="20 10 5" childclass="light">
    <body name="boom" zaxis="0.2 0.1 1">
      <joint name="boom" axis="0 1 0" pos="0 0 0.02" ref="25" range="-170 170"/>
      <joint name="sway" class="stiff" pos="0 0.01 0"/>
      <geom fromto="0 0 0 0.1 0 -0.4"/>
      <geom type="cylinder" size="0.04" pos="0.1 0 -0.4"/>
      <geom type="box" fromto="0 0 -0.1 0.1 0.2 -0.1" size="0.02 0.02"/>
      <site name="tip" pos="0.1 0 -0.45"/>
      <body name="hook" pos="0.1 0 -0.45" quat="2 0.3 0.1 0" childclass="main">
        <joint name="swing" axis="1 1 0"/>
        <inertial pos="0 0.01 -0.1" mass="0.5" fullinertia="0.004 0.003 0.002 0.0005 -0.0003 0.0002"/>
        <geom type="sphere" pos="0 0 -0.1"/>
        <body name="bob" pos="0 0 -0.2">
          <joint name="swivel" type="ball" damping="0" armature="0" pos="0 0 0.02"/>
          <geom fromto="0 0 0 0.03 0 -0.15"/>
        </body>
      </body>
    </body>
  </frame>
</mujocoinclude>
