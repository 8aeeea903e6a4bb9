// The language, and the zone in which times are shown. The browser remembers both.
import "dayjs/locale/zh-cn";

import { DatesProvider } from "@mantine/dates";
import { useLocalStorage } from "@mantine/hooks";
import { createContext, use, useEffect, useMemo, type ReactNode } from "react";

import type { MaybeText } from "../api/types";
import { en, type Messages } from "./en";
import { zh } from "./zh";

interface Preferences {
  language: "en" | "zh-CN";
  setLanguage: (language: string) => void;
  zone: string;
  setZone: (zone: string) => void;
}

const PreferencesContext = createContext<Preferences | null>(null);

function useRemembered(name: string, defaultValue: string) {
  return useLocalStorage({ key: `clearday.${name}`, defaultValue, getInitialValueInEffect: false });
}

export function PreferencesProvider({ children }: { children: ReactNode }) {
  const [chosenLanguage, setLanguage] = useRemembered("language", navigator.language);
  const [zone, setZone] = useRemembered("zone", "UTC");
  const language = chosenLanguage.startsWith("zh") ? "zh-CN" : "en";
  useEffect(() => {
    document.documentElement.lang = language;
  }, [language]);
  const preferences = useMemo<Preferences>(
    () => ({ language, setLanguage, zone, setZone }),
    [language, setLanguage, zone, setZone],
  );
  return (
    <PreferencesContext value={preferences}>
      <DatesProvider settings={{ locale: language.toLowerCase(), weekendDays: [] }}>{children}</DatesProvider>
    </PreferencesContext>
  );
}

export function usePreferences(): Preferences {
  const preferences = use(PreferencesContext);
  if (!preferences) throw new Error("usePreferences needs PreferencesProvider above it");
  return preferences;
}

export function useMessages(): Messages {
  return usePreferences().language === "zh-CN" ? zh : en;
}

/** The wording for one of the server's words. One that the catalogue lacks is shown as it came. */
export function wordingOf(catalogue: Record<string, string>, word: MaybeText): string {
  return (word && Object.hasOwn(catalogue, word) ? catalogue[word] : word) ?? "";
}

/** For states, kinds and types. Never for users' text, which may happen to spell one. */
export function useTerm() {
  const { terms } = useMessages();
  return (word: MaybeText) => wordingOf(terms, word);
}
