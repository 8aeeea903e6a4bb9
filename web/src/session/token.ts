// The token lasts as long as the tab, and other tabs do not see it. So two people can share a machine.
import { useSyncExternalStore } from "react";

import { queryClient } from "../api/queryClient";

const storageKey = "clearday.token";
const listeners = new Set<() => void>();

export function currentToken(): string | null {
  return sessionStorage.getItem(storageKey);
}

function announceChange() {
  // Nothing that one user was shown may reach the next.
  queryClient.clear();
  for (const listener of listeners) listener();
}

export function keepToken(token: string) {
  sessionStorage.setItem(storageKey, token);
  announceChange();
}

export function forgetToken() {
  sessionStorage.removeItem(storageKey);
  announceChange();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useToken() {
  return useSyncExternalStore(subscribe, currentToken);
}
