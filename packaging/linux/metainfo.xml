<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.surecut.Surecut</id>
  <name>Surecut</name>
  <summary>Decide every row you can at the accuracy you need</summary>
  <!-- AppStream requires this. It covers this description alone, and says nothing of the program's licence. -->
  <metadata_license>CC0-1.0</metadata_license>
  <description>
    <p>
      Open a labelled table and name the accuracy you need. Surecut decides every row that it can at that accuracy,
      sends the rest to review, shows why, and exports a report. Your data never leaves your computer.
    </p>
  </description>
  <launchable type="desktop-id">surecut.desktop</launchable>
  <provides>
    <binary>surecut</binary>
    <mediatype>application/x-surecut-project</mediatype>
    <mediatype>application/x-surecut-model</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
