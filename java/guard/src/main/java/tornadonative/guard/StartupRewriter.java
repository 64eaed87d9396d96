package tornadonative.guard;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Puts calls to {@link Guard} into TornadoVM's start-up. The names hold from 1.0.4 to 5.2. */
final class StartupRewriter extends ClassVisitor {
    private static final String CORE = "uk/ac/manchester/tornado/runtime/TornadoCoreRuntime";
    private static final String DRIVERS = "uk/ac/manchester/tornado/drivers/";
    private static final String PROVIDER_SUFFIX = "TornadoDriverProvider";
    private static final String SPIRV = DRIVERS + "spirv/SPIRV";
    private static final String GUARD = "tornadonative/guard/Guard";
    private static final String OBJECT = "Ljava/lang/Object;";
    private static final String STRING = "Ljava/lang/String;";

    private final String className;

    private StartupRewriter(String className, ClassVisitor next) {
        super(Opcodes.ASM9, next);
        this.className = className;
    }

    static boolean concerns(String className) {
        return className.equals(CORE) || isProvider(className) || startsSpirvRuntimes(className);
    }

    private static boolean isProvider(String className) {
        return className.startsWith(DRIVERS) && className.endsWith(PROVIDER_SUFFIX);
    }

    private static boolean startsSpirvRuntimes(String className) {
        return className.equals(SPIRV + "RuntimeImpl") || className.equals(SPIRV + "Proxy");
    }

    static byte[] rewrite(String className, byte[] code) {
        ClassReader reader = new ClassReader(code);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(new StartupRewriter(className, writer), 0);
        return writer.toByteArray();
    }

    @Override
    public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
        if (isProvider(className) && name.equals("createBackend")) {
            return new CreateBackend(next, backendName(), Type.getReturnType(descriptor).getInternalName());
        }
        if (className.equals(CORE) && name.equals("loadBackends")) {
            return new LoadBackends(next);
        }
        return startsSpirvRuntimes(className) ? new StartSpirvRuntimes(next) : next;
    }

    private String backendName() {
        String prefix = className.substring(className.lastIndexOf('/') + 1).replace(PROVIDER_SUFFIX, "");
        return switch (prefix) {
            case "OCL" -> "OpenCL";
            case "SPIRV" -> "SPIR-V";
            default -> prefix;
        };
    }

    private static void callGuard(MethodVisitor code, String method, String descriptor) {
        code.visitMethodInsn(Opcodes.INVOKESTATIC, GUARD, method, descriptor, false);
    }

    /** Makes a provider return null, which TornadoVM skips, in place of throwing or of an empty backend. */
    private static final class CreateBackend extends MethodVisitor {
        private final Label start = new Label();
        private final String backend;
        private final String resultType;

        CreateBackend(MethodVisitor next, String backend, String resultType) {
            super(Opcodes.ASM9, next);
            this.backend = backend;
            this.resultType = resultType;
        }

        @Override
        public void visitCode() {
            mv.visitCode();
            callGuard(mv, "starting", "()V");
            mv.visitLabel(start);
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.ARETURN) {
                mv.visitLdcInsn(backend);
                callGuard(mv, "created", "(" + OBJECT + STRING + ")" + OBJECT);
                mv.visitTypeInsn(Opcodes.CHECKCAST, resultType);
            }
            mv.visitInsn(opcode);
        }

        @Override
        public void visitMaxs(int stack, int locals) {
            Label handler = new Label();
            // Declared last, so that the method's own handlers go first.
            mv.visitTryCatchBlock(start, handler, handler, null);
            mv.visitLabel(handler);
            mv.visitFrame(Opcodes.F_FULL, 0, null, 1, new Object[] {"java/lang/Throwable"});
            mv.visitLdcInsn(backend);
            callGuard(mv, "failed", "(Ljava/lang/Throwable;" + STRING + ")V");
            mv.visitInsn(Opcodes.ACONST_NULL);
            mv.visitInsn(Opcodes.ARETURN);
            mv.visitMaxs(stack, locals);
        }
    }

    /** Shows the guard the array of backends that came of it all. */
    private static final class LoadBackends extends MethodVisitor {
        LoadBackends(MethodVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.ARETURN) {
                mv.visitInsn(Opcodes.DUP);
                callGuard(mv, "loaded", "([" + OBJECT + ")V");
            }
            mv.visitInsn(opcode);
        }
    }

    /** Has the guard construct SPIR-V's two runtimes, since the backend needs only one of them. */
    private static final class StartSpirvRuntimes extends MethodVisitor {
        StartSpirvRuntimes(MethodVisitor next) {
            super(Opcodes.ASM9, next);
        }

        @Override
        public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
            boolean levelZero = owner.equals(SPIRV + "LevelZeroDriver");
            boolean constructs = name.equals("<init>") && descriptor.equals("()V");
            if (!constructs || !(levelZero || owner.equals(SPIRV + "OpenCLDriver"))) {
                mv.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
                return;
            }
            // Both references to the object that was to be constructed.
            mv.visitInsn(Opcodes.POP2);
            mv.visitLdcInsn(new Handle(Opcodes.H_NEWINVOKESPECIAL, owner, name, descriptor, false));
            mv.visitLdcInsn(Type.getObjectType(SPIRV + "Dispatcher"));
            mv.visitLdcInsn(levelZero ? "Level Zero" : "OpenCL");
            callGuard(mv, "spirvRuntime", "(Ljava/lang/invoke/MethodHandle;Ljava/lang/Class;" + STRING + ")" + OBJECT);
            mv.visitTypeInsn(Opcodes.CHECKCAST, SPIRV + "Dispatcher");
        }
    }
}
