<?xml version="1.0"?>
<!-- Hides Hadoop's own defaults, as core-default.xml does. -->
<configuration/>
