<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Cassandra;
use Cassandra\Type;
use Closure;
use PHPUnit\Framework\Assert;
use ReflectionClass;
use ReflectionMethod;
use Throwable;

/**
 * Does everything wrong to a class. Each attempt must give a result or an exception: a crash ends the test run, and
 * an exception that comes of a panic fails the test. A future that a call returns is awaited; nothing else is used.
 */
final class Misuse
{
    /**
     * One maker of proper objects for each class that needs no server.
     *
     * @return array<string, Closure(): object>
     */
    public static function values(): array
    {
        $user = Type::userType('a', Type::int());
        $makers = [
            Cassandra\Bigint::min(...),
            Cassandra\Smallint::max(...),
            static fn() => new Cassandra\Tinyint(-1),
            static fn() => new Cassandra\Varint('-' . str_repeat('9', 40)),
            static fn() => new Cassandra\Decimal('-1.5e400'),
            static fn() => new Cassandra\Float(NAN),
            static fn() => new Cassandra\Blob(''),
            static fn() => new Cassandra\Inet('::'),
            static fn() => new Cassandra\Uuid(),
            static fn() => new Cassandra\Timeuuid(),
            static fn() => new Cassandra\Timestamp(intdiv(PHP_INT_MIN, 1000)),
            static fn() => new Cassandra\Date(86_400 * (2 ** 31 - 1)),
            static fn() => new Cassandra\Time(0),
            static fn() => new Cassandra\Duration(-1, -1, PHP_INT_MIN),
            static fn() => Type::collection(Type::int())->create(1, 2),
            static fn() => Type::set(Type::text())->create('a'),
            static fn() => Type::map(Type::int(), Type::text())->create(1, 'a'),
            static fn() => Type::tuple(Type::int())->create(),
            $user->create(...),
            Type::duration(...),
            static fn() => Type::collection($user),
            static fn() => Type::set(Type::int()),
            static fn() => Type::map(Type::int(), Type::text()),
            static fn() => Type::tuple(Type::int(), Type::text()),
            static fn() => $user,
            static fn() => unserialize('O:21:"Cassandra\Type\Custom":1:{s:4:"name";s:1:"x";}'),
        ];

        return array_combine(array_map(static fn(Closure $make): string => $make()::class, $makers), $makers);
    }

    /** @param (Closure(): object)|null $make makes a proper object of the class */
    public static function sweep(string $name, ?Closure $make): void
    {
        $class = new ReflectionClass($name);
        $arguments = self::arguments();
        $messages = [];
        $attempt = static function (Closure $action) use (&$messages): mixed {
            try {
                return $action();
            } catch (Throwable $thrown) {
                $messages[$thrown->getMessage()] = true;

                return null;
            }
        };

        foreach (self::argumentLists($class->getConstructor(), $arguments) as $list) {
            $attempt(static fn() => new $name(...$list));
        }
        $serialized = strlen($name) . ":\"{$name}\":0:{}";
        $makers = array_filter([
            $make,
            $class->newInstanceWithoutConstructor(...),
            static fn() => unserialize("O:{$serialized}"),
            static fn() => @unserialize("C:{$serialized}"),
            // A new builder would be a proper one, aimed at the default address.
            $class->getConstructor() === null && !str_ends_with($name, 'Builder') ? static fn() => new $name() : null,
        ]);
        foreach ($makers as $maker) {
            $proper = $maker === $make;
            foreach ($class->getMethods(ReflectionMethod::IS_PUBLIC) as $method) {
                $object = $proper ? $maker() : $attempt($maker);
                if (!is_object($object) && !$method->isStatic()) {
                    continue;
                }
                foreach (self::argumentLists($method, $proper ? $arguments : [null, 1, 'a']) as $list) {
                    // Called by reflection, arguments are converted as they are without strict_types.
                    $result = $attempt(static fn() => $method->invokeArgs($object ?: null, $list));
                    $attempt(static fn() => $result instanceof Cassandra\Future ? $result->get() : null);
                }
            }
            foreach (self::operations($arguments) as $operation) {
                $attempt(static fn() => $operation($maker()));
            }
        }
        Assert::assertNotEmpty($messages);
        Assert::assertSame([], array_values(preg_grep('/Internal error/', array_keys($messages))));
    }

    /** @return list<mixed> */
    private static function arguments(): array
    {
        $endless = [];
        $endless[] = &$endless;
        $throwing = new class {
            public function __toString(): string
            {
                throw new \RuntimeException('from __toString');
            }
        };
        $unconstructed = (new ReflectionClass(\DateTime::class))->newInstanceWithoutConstructor();

        return [
            ...[null, true, 0, 1, -1, PHP_INT_MAX, PHP_INT_MIN, 0.5, -1e300, INF, NAN],
            ...['', 'a', 'int', "\xff\0", '-0x', '1e999999999999', str_repeat('9', 400)],
            ...[[], ['a' => 'int'], $endless, ['arguments' => $endless], ['type' => Type::int(), 'values' => [[]]]],
            ...[new \stdClass(), $throwing, $unconstructed, new \DateTime('@' . PHP_INT_MAX), STDIN],
            ...[
                Type::int(),
                Cassandra\Bigint::min(),
                new Cassandra\Tinyint(-1),
                new Cassandra\Decimal('1e-999'),
                new Cassandra\Set('int'),
            ],
        ];
    }

    /**
     * No arguments, each alone, each pair, and more than any method takes.
     *
     * @param list<mixed> $arguments
     * @return iterable<list<mixed>>
     */
    private static function argumentLists(?ReflectionMethod $method, array $arguments): iterable
    {
        $takes = $method?->isVariadic() ? 3 : $method?->getNumberOfParameters();
        yield [];
        yield [1, 1, 1, 1, 1];
        foreach ($takes > 0 ? $arguments : [] as $first) {
            yield [$first];
            foreach ($takes > 1 ? $arguments : [] as $second) {
                yield $takes > 2 ? [$first, $second, $second] : [$first, $second];
            }
        }
    }

    /**
     * @param list<mixed> $arguments
     * @return iterable<Closure(object): mixed>
     */
    private static function operations(array $arguments): iterable
    {
        yield static fn(object $object) => clone $object;
        yield static fn(object $object) => unserialize(serialize($object));
        yield static fn(object $object) => [print_r($object, true), var_export($object, true), (array) $object];
        yield json_encode(...);
        yield static fn(object $object) => (string) $object;
        yield static fn(object $object) => [(bool) $object, @(int) $object, @(float) $object];
        yield static fn(object $object) => count($object);
        yield static fn(object $object) => $object->value;
        yield static fn(object $object) => @($object->self = $object);
        yield static fn(object $object) => $object[] = 1;
        yield static fn(object $object) => array_walk($object, static fn(mixed &$value) => $value = null);
        yield static function (object $object): void {
            foreach ($object as $key => $value) {
                print_r([$object, $key, $value], true);
            }
            foreach ($object as &$value) {
                $value = null;
            }
        };
        foreach ($arguments as $argument) {
            yield static fn(object $object) => [
                @($object <=> $argument),
                isset($object[$argument]),
                $object[$argument],
            ];
        }
    }
}
