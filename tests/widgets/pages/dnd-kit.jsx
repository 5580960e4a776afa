import { closestCenter, DndContext, PointerSensor, useSensor, useSensors } from "@dnd-kit/core";
import { arrayMove, SortableContext, useSortable } from "@dnd-kit/sortable";
import { useState } from "react";
import { createRoot } from "react-dom/client";

function Item({ id }) {
  const { attributes, listeners, setNodeRef, transform, transition } = useSortable({ id });
  const style = { padding: 12, width: 200, border: "1px solid", translate: `0 ${transform?.y ?? 0}px`, transition };
  return (
    <div ref={setNodeRef} data-id={id} style={style} {...attributes} {...listeners}>
      {id}
    </div>
  );
}

// dnd-kit follows pointer events, here only once the pointer has moved a little.
function List() {
  const [order, setOrder] = useState(["Apple", "Banana", "Cherry", "Date"]);
  window.state = () => ({ order });
  const sensors = useSensors(useSensor(PointerSensor, { activationConstraint: { distance: 5 } }));
  const drop = ({ active, over }) =>
    over && setOrder(arrayMove(order, order.indexOf(active.id), order.indexOf(over.id)));
  return (
    <DndContext sensors={sensors} collisionDetection={closestCenter} onDragEnd={drop}>
      <SortableContext items={order}>
        {order.map((id) => (
          <Item key={id} id={id} />
        ))}
      </SortableContext>
    </DndContext>
  );
}

createRoot(document.getElementById("app")).render(<List />);
