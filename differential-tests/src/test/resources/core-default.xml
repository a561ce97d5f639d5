<?xml version="1.0"?>
<!-- Hides Hadoop's own defaults: Hudi parses and copies them for every file that it opens. -->
<configuration>
    <property>
        <name>fs.file.impl</name>
        <value>io.hudinative.writer.QuickLocalFileSystem</value>
    </property>
    <property>
        <name>hadoop.tmp.dir</name>
        <value>${java.io.tmpdir}</value>
    </property>
</configuration>
