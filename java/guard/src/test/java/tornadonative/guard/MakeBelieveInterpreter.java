package tornadonative.guard;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * A {@link MakeBelieveRuntime} that executes a graph three times, each on a new thread, and then a new one. It prints a
 * line of steps for each. The system property named after a step makes that fail once.
 */
final class MakeBelieveInterpreter {
    private static final Map<String, String> CLASSES = Map.of(
            "api.Bailout", """
                    public class Bailout extends RuntimeException {
                        public Bailout(String message) { super(message); }
                    }""",
            "runtime.graph.TornadoVMBytecodeResult", """
                    public class TornadoVMBytecodeResult {
                        private final String[] steps = {"upload", "launch", "download"};
                        private int position;
                        public boolean hasRemaining() { return position < steps.length; }
                        public String next() { return steps[position++]; }
                        public void reset() { position = 0; }
                    }""",
            "runtime.interpreter.TornadoVMInterpreter", """
                    import BASE.runtime.graph.TornadoVMBytecodeResult;

                    public class TornadoVMInterpreter {
                        private final TornadoVMBytecodeResult bytecodes = new TornadoVMBytecodeResult();

                        public String execute(boolean warmUp) {
                            step("limit");
                            while (bytecodes.hasRemaining()) {
                                System.out.print(step(bytecodes.next()));
                            }
                            System.out.print(step("flush"));
                            bytecodes.reset();
                            step("report");
                            return "returned";
                        }

                        private static String step(String name) {
                            return switch (String.valueOf(System.clearProperty(name))) {
                                case "error" -> throw new Error(name);
                                case "bailout" -> throw new Bailout(name);
                                case "assertion" -> throw new AssertionError(name);
                                default -> name + " ";
                            };
                        }
                    }""",
            "runtime.TornadoCoreRuntime", """
                    import BASE.runtime.interpreter.TornadoVMInterpreter;

                    public class TornadoCoreRuntime {
                        public static void main(String[] arguments) throws InterruptedException {
                            TornadoVMInterpreter first = new TornadoVMInterpreter();
                            for (var graph : java.util.List.of(first, first, first, new TornadoVMInterpreter())) {
                                Thread thread = new Thread(() -> System.out.println(outcome(graph)));
                                thread.start();
                                thread.join();
                            }
                        }

                        private static String outcome(TornadoVMInterpreter graph) {
                            try {
                                return graph.execute(false);
                            } catch (Bailout recovered) {
                                return "ran as Java";
                            } catch (Error error) {
                                Throwable cause = error.getCause();
                                return error.getClass().getSimpleName() + ": " + error.getMessage()
                                        + (cause == null ? "" : ", caused by " + cause.getMessage());
                            }
                        }
                    }""");

    private MakeBelieveInterpreter() {
    }

    /** Gives the module's folder. {@code edit} changes each source first. */
    static Path compile(Path folder, UnaryOperator<String> edit) throws IOException {
        return MakeBelieveRuntime.compile(folder, CLASSES, edit);
    }
}
