import { useSyncExternalStore } from "react";

export type Theme = "light" | "dark";

const storageKey = "berth-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();

const systemTheme = (): Theme => (systemIsDark.matches ? "dark" : "light");

function currentTheme(): Theme {
  const chosen = localStorage.getItem(storageKey);
  return chosen === "light" || chosen === "dark" ? chosen : systemTheme();
}

function apply(): void {
  document.documentElement.dataset.theme = currentTheme();
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** To choose what the system has is to follow the system again. */
export function chooseTheme(theme: Theme): void {
  if (theme === systemTheme()) localStorage.removeItem(storageKey);
  else localStorage.setItem(storageKey, theme);
  apply();
}

export const useTheme = () => useSyncExternalStore(subscribe, currentTheme);

systemIsDark.addEventListener("change", apply);
addEventListener("storage", apply);
apply();
