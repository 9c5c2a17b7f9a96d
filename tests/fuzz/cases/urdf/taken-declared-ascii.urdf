<?xml version="1.0" encoding="ASCII"?>
<robot name="r"><link name="a"/></robot>
