<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is Spotless's job; these rules are about substance. -->
<module name="Checker">
    <module name="FileLength">
        <property name="max" value="700"/>
    </module>
    <module name="TreeWalker">
        <module name="AvoidStarImport"/>
        <module name="ConstantName">
            <property name="format" value="^(log|[A-Z][A-Z0-9]*(_[A-Z0-9]+)*)$"/>
        </module>
        <module name="EmptyCatchBlock"/>
        <module name="EmptyStatement"/>
        <module name="EqualsHashCode"/>
        <module name="FallThrough"/>
        <module name="FinalClass"/>
        <module name="HideUtilityClassConstructor"/>
        <module name="IllegalImport">
            <property name="illegalPkgs" value="sun, org.mockito"/>
        </module>
        <module name="MemberName"/>
        <module name="MethodLength">
            <property name="max" value="110"/>
        </module>
        <module name="MethodName"/>
        <module name="ModifierOrder"/>
        <module name="MultipleVariableDeclarations"/>
        <module name="NeedBraces"/>
        <module name="OneTopLevelClass"/>
        <module name="PackageName">
            <!-- One test class hides a class of Hudi's, and so needs its package. -->
            <property name="format" value="^org\.apache\.hudi\.common\.util$|^(?!.*\.(util|utils|impl)(\.|$))[a-z]+(\.[a-z][a-z0-9]*)*$"/>
        </module>
        <module name="SimplifyBooleanExpression"/>
        <module name="SimplifyBooleanReturn"/>
        <module name="StringLiteralEquality"/>
        <module name="TypeName"/>
        <module name="UnusedImports"/>
        <module name="UpperEll"/>
    </module>
</module>
