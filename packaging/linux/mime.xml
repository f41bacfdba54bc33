<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-surecut-project">
    <comment>Surecut project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="surecut"/>
    <glob pattern="*.surecut"/>
  </mime-type>
  <mime-type type="application/x-surecut-model">
    <comment>Surecut model</comment>
    <sub-class-of type="application/zip"/>
    <icon name="surecut"/>
    <glob pattern="*.surecut-model"/>
  </mime-type>
</mime-info>
