import { notifications } from "@mantine/notifications";
import { useMutation, useQueryClient } from "@tanstack/react-query";

/** A write. `done` may return what to tell the user. Anything on the page may have changed, so all is read again. */
export function useAction<Result, Input = void>(
  write: (input: Input) => Promise<Result>,
  done?: (result: Result) => string | undefined,
) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: write,
    onSuccess: (result) => {
      const message = done?.(result);
      if (message) notifications.show({ message, color: "teal", withBorder: true, role: "status" });
    },
    onSettled: () => void queryClient.invalidateQueries(),
  });
}
