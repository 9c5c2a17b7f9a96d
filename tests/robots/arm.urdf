<?xml version="1.0"?>
<!-- An arm whose joint and inertia frames are all tilted. arm.xml is the same arm. -->
<robot name="arm">
  <link name="base"/>
  <link name="upper">
    <inertial>
      <origin xyz="0.02 0.01 -0.15" rpy="0.3 -0.2 0.5"/>
      <mass value="1.2"/>
      <inertia ixx="0.012" iyy="0.010" izz="0.004" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="package://arm/meshes/upper.dae"/></geometry>
    </visual>
  </link>
  <link name="lower">
    <inertial>
      <origin xyz="0 0.02 -0.12" rpy="-0.6 0.4 0.1"/>
      <mass value="0.7"/>
      <inertia ixx="0.006" iyy="0.005" izz="0.002" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="flange"/>
  <link name="hand">
    <inertial>
      <origin xyz="0.03 0 -0.04" rpy="0.2 0.9 -0.3"/>
      <mass value="0.4"/>
      <inertia ixx="0.002" iyy="0.0015" izz="0.001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <link name="load">
    <inertial>
      <origin xyz="0 0.01 0" rpy="0.5 0 0"/>
      <mass value="0.1"/>
      <inertia ixx="0.0002" iyy="0.0003" izz="0.0004" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="base"/>
    <child link="upper"/>
    <origin xyz="0 0 1" rpy="0.2 0.4 -0.3"/>
    <axis xyz="0 1 0"/>
    <limit lower="-3" upper="3" effort="20" velocity="10"/>
    <dynamics damping="0.05"/>
  </joint>
  <joint name="elbow" type="continuous">
    <parent link="upper"/>
    <child link="lower"/>
    <origin xyz="0.03 0 -0.3" rpy="-0.5 0.1 0.7"/>
    <dynamics damping="0.02"/>
  </joint>
  <joint name="mount" type="fixed">
    <parent link="lower"/>
    <child link="flange"/>
    <origin xyz="0 0 -0.25" rpy="0.3 0 0.2"/>
  </joint>
  <joint name="wrist" type="continuous">
    <parent link="flange"/>
    <child link="hand"/>
    <origin xyz="0 0.01 -0.02" rpy="0 0.6 0"/>
    <axis xyz="0 0.6 0.8"/>
    <dynamics damping="0.01"/>
  </joint>
  <joint name="grip" type="fixed">
    <parent link="hand"/>
    <child link="load"/>
    <origin xyz="0.05 0 -0.08" rpy="0.1 0.2 0.3"/>
  </joint>
</robot>
