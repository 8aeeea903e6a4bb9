import { QueryClient } from "@tanstack/react-query";

import { Problem } from "./problem";

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 5000,
      retry: (failures, error) => failures < 1 && error instanceof Problem && error.mayPass,
      // The server is often on this machine or its network, whatever the browser thinks of the internet.
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});
