<!-- Most of the ways in which MJCF can say where things are and what they weigh. -->
<mujoco model="crane">
  <compiler eulerseq="zYx"/>
  <option gravity="0.5 0 -9"/>
  <default>
    <joint damping="0.03" armature="0.002"/>
    <geom type="capsule" size="0.02" density="700" contype="0"/>
    <default class="light">
      <geom density="300" size="0.03 0.05" euler="10 20 30"/>
      <default class="stiff">
        <joint damping="0.2" axis="1 0 0"/>
      </default>
    </default>
  </default>
  <worldbody>
    <body name="cart" pos="0 0 2" axisangle="1 1 0 15">
      <joint name="rail" type="slide" axis="1 0 0" stiffness="40" springref="0.1" ref="0.2"/>
      <geom type="box" size="0.1 0.05 0.03" pos="0.01 0 0" xyaxes="1 1 0 0 1 1"/>
      <geom type="ellipsoid" size="0.05 0.03 0.02" pos="0 0.1 0" mass="0.3" euler="5 50 0"/>
      <include file="crane_boom.xml"/>
    </body>
  </worldbody>
</mujoco>
