import {
  Accordion,
  AccordionDetails,
  AccordionSummary,
  Autocomplete,
  Button,
  Checkbox,
  Chip,
  Dialog,
  DialogActions,
  DialogTitle,
  FormControlLabel,
  MenuItem,
  Pagination,
  Rating,
  Slider,
  Stack,
  Switch,
  Tab,
  Tabs,
  TextField,
} from "@mui/material";
import { useState } from "react";
import { createRoot } from "react-dom/client";

function Gallery() {
  const [state, setState] = useState({
    name: "",
    size: "Small",
    fruit: null,
    gift: false,
    alerts: false,
    volume: 30,
    rating: 2,
    tab: 0,
    page: 1,
    asking: false,
    deleted: false,
  });
  window.state = () => state;
  const set = (changes) => setState((before) => ({ ...before, ...changes }));
  const second = (key) => (_, value) => set({ [key]: value });
  return (
    <Stack spacing={1} width={400}>
      <TextField label="Name" value={state.name} onChange={(event) => set({ name: event.target.value })} />
      <TextField select label="Size" value={state.size} onChange={(event) => set({ size: event.target.value })}>
        <MenuItem value="Small">Small</MenuItem>
        <MenuItem value="Large">Large</MenuItem>
      </TextField>
      <Autocomplete
        options={["Apple", "Banana", "Cherry"]}
        value={state.fruit}
        onChange={second("fruit")}
        renderInput={(props) => <TextField {...props} label="Fruit" />}
      />
      <FormControlLabel label="Gift wrap" control={<Checkbox checked={state.gift} onChange={second("gift")} />} />
      <FormControlLabel label="Alerts" control={<Switch checked={state.alerts} onChange={second("alerts")} />} />
      <Slider aria-label="Volume" value={state.volume} onChange={second("volume")} />
      <Rating value={state.rating} onChange={second("rating")} />
      <Tabs value={state.tab} onChange={second("tab")}>
        <Tab label="Details" />
        <Tab label="Reviews" />
      </Tabs>
      <Pagination count={4} page={state.page} onChange={second("page")} />
      <Accordion>
        <AccordionSummary>Shipping</AccordionSummary>
        <AccordionDetails>Ships within two days.</AccordionDetails>
      </Accordion>
      <Chip label="In stock" />
      <Button onClick={() => set({ asking: true })}>Delete</Button>
      <Dialog open={state.asking} onClose={() => set({ asking: false })}>
        <DialogTitle>Delete the order?</DialogTitle>
        <DialogActions>
          <Button onClick={() => set({ asking: false })}>Cancel</Button>
          <Button onClick={() => set({ asking: false, deleted: true })}>Confirm</Button>
        </DialogActions>
      </Dialog>
    </Stack>
  );
}

createRoot(document.getElementById("app")).render(<Gallery />);
