package tornadonative.guard;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.tools.ToolProvider;

/**
 * A named module with the class and method names that the guard looks for. The system property named after a driver
 * gives its number of devices, or the way in which it fails. The program prints the backends that started.
 */
final class MakeBelieveRuntime {
    static final String MAIN = "make.believe/uk.ac.manchester.tornado.runtime.TornadoCoreRuntime";

    private static final String BASE = "uk.ac.manchester.tornado.";
    private static final String PROVIDER = """
            public class %sTornadoDriverProvider {
                public Backend createBackend() {
                    return Backend.of("%s", %s);
                }
            }""";
    private static final String SPIRV_RUNTIME = """
            public class SPIRV%sDriver implements SPIRVDispatcher {
                private final int devices = %s;
                public int getNumPlatforms() { return devices; }
            }""";
    private static final Map<String, String> CLASSES = Map.of(
            "api.Backend", """
                    public interface Backend {
                        int COUNTER();

                        static Backend of(String name, int devices) {
                            return new Backend() {
                                public int COUNTER() { return devices; }
                                public String toString() { return name + "=" + devices; }
                            };
                        }

                        static int start(String driver) {
                            String state = System.getProperty(driver, "1");
                            switch (state) {
                                case "unlinked": throw new UnsatisfiedLinkError("no " + driver + "\\nin the path");
                                case "heap": throw new OutOfMemoryError("Java heap space");
                                case "reported":
                                    System.getProperties().replace("tornado.native.guard.reason", "the real reason");
                                    throw new IllegalStateException("[ERROR] a vague message");
                                default: return Integer.parseInt(state);
                            }
                        }
                    }""",
            "runtime.TornadoCoreRuntime", """
                    public class TornadoCoreRuntime {
                        private static final Backend[] BACKENDS = loadBackends();

                        private static Backend[] loadBackends() {
                            return new Backend[] {
                                new BASE.drivers.spirv.SPIRVTornadoDriverProvider().createBackend(),
                                new BASE.drivers.opencl.OCLTornadoDriverProvider().createBackend(),
                                new BASE.drivers.ptx.PTXTornadoDriverProvider().createBackend()};
                        }

                        public static void main(String[] arguments) {
                            System.out.print(java.util.Arrays.toString(BACKENDS));
                            System.out.print(System.getProperty("tornado.native.guard.reason") == null ? "" : " muted");
                        }
                    }""",
            "drivers.opencl.OpenCL", """
                    public class OpenCL { public static final int DEVICES = Backend.start("opencl"); }""",
            "drivers.opencl.OCLTornadoDriverProvider", PROVIDER.formatted("OCL", "OpenCL", "OpenCL.DEVICES"),
            "drivers.ptx.PTXTornadoDriverProvider", PROVIDER.formatted("PTX", "PTX", "Backend.start(\"cuda\")"),
            "drivers.spirv.SPIRVTornadoDriverProvider",
            PROVIDER.formatted("SPIRV", "SPIR-V", "SPIRVRuntimeImpl.count()"),
            "drivers.spirv.SPIRVDispatcher", "public interface SPIRVDispatcher { int getNumPlatforms(); }",
            "drivers.spirv.SPIRVOpenCLDriver", SPIRV_RUNTIME.formatted("OpenCL", "BASE.drivers.opencl.OpenCL.DEVICES"),
            "drivers.spirv.SPIRVLevelZeroDriver", SPIRV_RUNTIME.formatted("LevelZero", "Backend.start(\"ze\")"),
            "drivers.spirv.SPIRVRuntimeImpl", """
                    class SPIRVRuntimeImpl {
                        static int count() {
                            int count = 0;
                            for (int i = 0; i < 2; i++) {
                                SPIRVDispatcher runtime = i == 0 ? new SPIRVOpenCLDriver() : new SPIRVLevelZeroDriver();
                                count += runtime.getNumPlatforms();
                            }
                            return count;
                        }
                    }""");

    private MakeBelieveRuntime() {
    }

    /** Gives the module's folder. {@code counter} names the method that counts a backend's devices. */
    static Path compile(Path folder, String counter) throws IOException {
        return compile(folder, CLASSES, source -> source.replace("COUNTER", counter));
    }

    /** Makes the module of other classes, which are named from TornadoVM's base package on. */
    static Path compile(Path folder, Map<String, String> classes, UnaryOperator<String> edit) throws IOException {
        Path module = Files.createDirectories(folder).resolve("classes");
        String declaration = "module make.believe { exports " + BASE + "api; }";
        List<String> arguments = new ArrayList<>(List.of("-d", module.toString(),
                Files.writeString(folder.resolve("module-info.java"), declaration).toString()));
        for (Map.Entry<String, String> entry : classes.entrySet()) {
            int dot = entry.getKey().lastIndexOf('.');
            String header = "package BASE." + entry.getKey().substring(0, dot) + "; import BASE.api.*;\n";
            String source = edit.apply(header + entry.getValue()).replace("BASE.", BASE);
            Path file = folder.resolve(entry.getKey().substring(dot + 1) + ".java");
            arguments.add(Files.writeString(file, source).toString());
        }
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("the make-believe runtime does not compile");
        }
        return module;
    }
}
