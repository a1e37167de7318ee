<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use RecursiveDirectoryIterator;
use RecursiveIteratorIterator;
use ReflectionClass;
use ReflectionExtension;
use ReflectionMethod;
use ReflectionParameter;

/** Describes the API as the extension and as the stubs declare it, in one form. */
final class Api
{
    /** Classes that PHP source cannot declare, by their stand-ins. */
    private const RESERVED = ['Cassandra\Float_' => 'Cassandra\Float', 'Cassandra\Function_' => 'Cassandra\Function'];

    /** @return array<string, array<string, mixed>> */
    public static function ofExtension(): array
    {
        return self::describeAll((new ReflectionExtension('cassandra'))->getClassNames());
    }

    /**
     * The stubs have the extension's own names, so a PHP without the extension loads them.
     *
     * @return array<string, array<string, mixed>>
     */
    public static function ofStubs(): array
    {
        $code = sprintf('require %s; echo json_encode(%s::loadStubs());', var_export(__FILE__, true), self::class);
        $json = Process::run([PHP_BINARY, '-n', '-d', 'error_reporting=-1', '-r', $code])->output();

        return json_decode($json, true) ?? throw new \RuntimeException("The stubs do not load: {$json}");
    }

    /** @return array<string, array<string, mixed>> */
    public static function loadStubs(): array
    {
        $sources = [];
        foreach (new RecursiveIteratorIterator(new RecursiveDirectoryIterator(__DIR__ . '/../../stubs')) as $file) {
            $source = $file->getExtension() === 'php' ? file_get_contents($file->getPathname()) : '';
            if (preg_match('/^(?:final |abstract )?(?:class|interface) (\w+)/m', $source, $class)) {
                $namespace = preg_match('/^namespace (.+);/m', $source, $match) ? "{$match[1]}\\" : '';
                $sources[$namespace . $class[1]] = preg_replace('/^(<\?php|\\\\?class_alias\(.*)$/m', '', $source);
            }
        }
        // @mago-expect lint:no-eval
        spl_autoload_register(static fn(string $name) => eval($sources[$name] ?? ''));

        return self::describeAll(array_keys($sources));
    }

    /**
     * @param list<string> $names
     * @return array<string, array<string, mixed>>
     */
    private static function describeAll(array $names): array
    {
        $all = [];
        foreach ($names as $name) {
            $all[self::realName($name)] = self::describe(new ReflectionClass($name));
        }
        ksort($all);

        return $all;
    }

    /** @return array<string, mixed> */
    private static function describe(ReflectionClass $class): array
    {
        $interfaces = array_map(self::realName(...), $class->getInterfaceNames());
        sort($interfaces);
        $methods = [];
        foreach ($class->getMethods(ReflectionMethod::IS_PUBLIC) as $method) {
            if ($method->class === $class->name) {
                $methods[$method->name] = [
                    'static' => $method->isStatic(),
                    'params' => array_map(self::describeParameter(...), $method->getParameters()),
                    'returns' => (string) $method->getReturnType(),
                ];
            }
        }
        ksort($methods);

        return [
            'kind' => match (true) {
                $class->isInterface() => 'interface',
                $class->isAbstract() => 'abstract class',
                $class->isFinal() => 'final class',
                default => 'class',
            },
            'parent' => $class->getParentClass() ? $class->getParentClass()->name : null,
            'interfaces' => $interfaces,
            'constants' => $class->getConstants(),
            'instantiable' => $class->isInstantiable(),
            'documented' => $class->getDocComment() !== false,
            'methods' => $methods,
        ];
    }

    /** @return array{name: string, optional: bool, variadic: bool} */
    private static function describeParameter(ReflectionParameter $parameter): array
    {
        return [
            'name' => $parameter->name,
            'optional' => $parameter->isOptional(),
            'variadic' => $parameter->isVariadic(),
        ];
    }

    private static function realName(string $name): string
    {
        return self::RESERVED[$name] ?? $name;
    }
}
