import "@fontsource-variable/inter";
import "@mantine/core/styles.css";
import "@mantine/dates/styles.css";
import "@mantine/notifications/styles.css";
import "./global.css";

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";

import { queryClient } from "./api/queryClient";
import { PreferencesProvider } from "./i18n/preferences";
import { RequireUser } from "./session/RequireUser";
import { Shell } from "./shell/Shell";
import { theme, themeVariables } from "./theme";

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no root element");

createRoot(root).render(
  <StrictMode>
    <MantineProvider theme={theme} cssVariablesResolver={themeVariables} forceColorScheme="light">
      <PreferencesProvider>
        <QueryClientProvider client={queryClient}>
          <BrowserRouter useTransitions={false}>
            <Notifications position="bottom-center" />
            <RequireUser>
              <Shell />
            </RequireUser>
          </BrowserRouter>
        </QueryClientProvider>
      </PreferencesProvider>
    </MantineProvider>
  </StrictMode>,
);
