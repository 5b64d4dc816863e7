<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-curvefit">
    <comment>Curvefit project</comment>
    <icon name="curvefit"/>
    <glob pattern="*.curvefit"/>
  </mime-type>
</mime-info>
