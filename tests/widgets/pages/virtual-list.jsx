import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef, useState } from "react";
import { createRoot } from "react-dom/client";

const ROW_HEIGHT = 40;

function List() {
  const scroller = useRef(null);
  const [picked, setPicked] = useState(null);
  const list = useVirtualizer({
    count: 10_000,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
  });
  const rows = list.getVirtualItems();
  if (rows.length > 0) window.state = () => ({ picked, first: rows[0].index, last: rows.at(-1).index });
  return (
    <div id="list" ref={scroller} style={{ height: "90vh", overflow: "auto" }}>
      <div style={{ height: list.getTotalSize(), position: "relative" }}>
        {rows.map(({ index, start }) => (
          <div key={index} style={{ position: "absolute", top: start, height: ROW_HEIGHT }}>
            <button type="button" onClick={() => setPicked(index)}>
              Row {index}
            </button>
          </div>
        ))}
      </div>
    </div>
  );
}

createRoot(document.getElementById("app")).render(<List />);
