#!/bin/sh
# Makes the PNG, ICO and ICNS files from the SVG sources. Needs rsvg-convert, ImageMagick and Node.
set -eu
cd "$(dirname "$0")"

png() { rsvg-convert --width "$2" --height "$2" --output "$3" "$1"; }

for state in tray/*.svg; do png "$state" 64 "${state%.svg}.png"; done
# The window's outline blurs at toolbar sizes, so those show the pointer alone.
for size in 16 32; do png tray/idle.svg $size extension-$size.png; done
for size in 48 128; do png app.svg $size extension-$size.png; done
png app.svg 256 icon.png
convert icon.png -strip -define icon:auto-resize=256,48,32,16 icon.ico

# An ICNS file is a list of typed chunks inside one more; `ic09` holds a 512-pixel PNG.
rsvg-convert --width 512 --height 512 app.svg | node -e '
  const chunk = (type, body) => {
    const head = Buffer.alloc(8, type);
    head.writeUInt32BE(body.length + 8, 4);
    return Buffer.concat([head, body]);
  };
  process.stdout.write(chunk("icns", chunk("ic09", require("node:fs").readFileSync(0))));
' >icon.icns
