import { useState } from "react";

/** What is being typed into a form. It starts afresh when the address changes, as after Back. */
export function useDraft<T>(given: T) {
  const [draft, setDraft] = useState(given);
  const text = JSON.stringify(given);
  const [basis, setBasis] = useState(text);
  if (basis !== text) {
    setBasis(text);
    setDraft(given);
  }
  return [draft, setDraft] as const;
}
