<?xml version="1.0"?>
<!-- Without it, Hadoop searches every jar for this file whenever Hudi opens a Parquet file. -->
<configuration/>
