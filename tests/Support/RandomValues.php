<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

use Cassandra;
use Cassandra\Type;

/** Seeded types and values, with the edges of each range over-represented. */
final class RandomValues
{
    /** Every scalar type that can be a key. A duration cannot. */
    private const KEYS = 'ascii bigint blob boolean date decimal double float inet int smallint time timestamp timeuuid tinyint uuid varchar varint';

    public function __construct(int $seed)
    {
        mt_srand($seed);
    }

    /** A type of at most this depth. Without user types it needs no schema. */
    public function type(int $depth, bool $userTypes = true, bool $key = false): Type
    {
        $part = fn(bool $isKey = false): Type => $this->type($depth - 1, $userTypes, $key || $isKey);

        return match ($depth === 0 ? 0 : mt_rand(0, $userTypes ? 5 : 4)) {
            0 => [Type::class, $this->pick(explode(' ', self::KEYS . ($key ? '' : ' duration')))](),
            1 => Type::collection($part()),
            2 => Type::set($part(true)),
            3 => Type::map($part(true), $part()),
            4 => Type::tuple($part(), $part()),
            5 => Type::userType('a', $part(), 'b', $part()),
        };
    }

    public function value(Type $type): mixed
    {
        $many = static fn(callable $make): array => array_map($make, array_fill(0, mt_rand(0, 4), null));
        $orNull = fn(Type $part): mixed => mt_rand(0, 4) === 0 ? null : $this->value($part);

        return match (true) {
            $type instanceof Type\Scalar => $this->scalar($type->name()),
            $type instanceof Type\Tuple => $type->create(...array_map($orNull, $type->types())),
            $type instanceof Type\UserType => $type->create(
                'a',
                $orNull($type->types()['a']),
                'b',
                $orNull($type->types()['b']),
            ),
            $type instanceof Type\Map => $type->create(...array_merge(...$many(fn(): array => [
                $this->value($type->keyType()),
                $this->value($type->valueType()),
            ]))),
            default => $type->create(...$many(fn(): mixed => $this->value($type->valueType()))),
        };
    }

    /** The type as a column declares it. */
    public static function cql(Type $type): string
    {
        return $type instanceof Type\Scalar ? (string) $type : "frozen<{$type}>";
    }

    /** The value as a CQL literal. */
    public static function literal(mixed $value): string
    {
        $all = static fn(array $values): array => array_map(self::literal(...), $values);
        $pairs = static fn(array $keys, array $values): string => (
            '{'
            . implode(', ', array_map(
                static fn(string $key, string $value): string => "{$key}: {$value}",
                $keys,
                $all($values),
            ))
            . '}'
        );

        return match (true) {
            $value instanceof Cassandra\Collection => '[' . implode(', ', $all($value->values())) . ']',
            $value instanceof Cassandra\Set => '{' . implode(', ', $all($value->values())) . '}',
            $value instanceof Cassandra\Tuple => '(' . implode(', ', $all($value->values())) . ')',
            $value instanceof Cassandra\Map => $pairs($all($value->keys()), $value->values()),
            $value instanceof Cassandra\UserTypeValue => $pairs(array_keys($value->values()), $value->values()),
            $value instanceof Cassandra\Date => (string) (intdiv($value->seconds(), 86_400) + 2 ** 31),
            $value instanceof Cassandra\Float => self::literal($value->value()),
            $value instanceof Cassandra\Inet, is_string($value) => "'" . str_replace("'", "''", (string) $value) . "'",
            is_object($value), is_int($value) => (string) $value,
            default => strtr(var_export($value, true), ['INF' => 'Infinity']),
        };
    }

    private function scalar(string $name): mixed
    {
        $sign = $this->pick([1, -1]);

        return match ($name) {
            'ascii' => substr(bin2hex($this->bytes(4)) . "\0'", mt_rand(0, 10)),
            'bigint' => new Cassandra\Bigint($this->integer(64)),
            'blob' => new Cassandra\Blob($this->bytes(mt_rand(0, 9))),
            'boolean' => $sign === 1,
            'date' => new Cassandra\Date($this->integer(32) * 86_400),
            'decimal' => new Cassandra\Decimal($this->digits() . 'e' . mt_rand(-40, 40)),
            'double' => $this->pick([
                0.0,
                -0.0,
                INF,
                -INF,
                PHP_FLOAT_MIN,
                $this->integer(64) / 7.0,
                mt_rand() * 1e-200,
            ]),
            'duration' => new Cassandra\Duration(
                $sign * mt_rand(),
                $sign * mt_rand(0, 40),
                $sign * abs($this->integer(63)),
            ),
            'float' => new Cassandra\Float($this->pick([0.0, -0.0, INF, NAN, 1e-45, $this->integer(32) / 7.0])),
            'inet' => new Cassandra\Inet(inet_ntop("\x20" . $this->bytes($this->pick([3, 15])))),
            'int' => $this->integer(32),
            'smallint' => new Cassandra\Smallint($this->integer(16)),
            'time' => new Cassandra\Time(mt_rand(0, 86_399_999_999_999)),
            'timestamp' => new Cassandra\Timestamp($this->integer(53), mt_rand(0, 999_999)),
            'timeuuid' => new Cassandra\Timeuuid($this->uuid(1)),
            'tinyint' => new Cassandra\Tinyint($this->integer(8)),
            'uuid' => new Cassandra\Uuid($this->uuid($this->pick([1, 4, 7]))),
            'varchar' => $this->pick(['', 'é', "a\0b", '日本語', '😀', (string) mt_rand()]),
            'varint' => new Cassandra\Varint($this->digits()),
        };
    }

    private function integer(int $bits): int
    {
        $most = PHP_INT_MAX >> (64 - $bits);

        return $this->pick([
            0,
            -1,
            $most,
            -$most - 1,
            mt_rand(-$most - 1, $most),
            mt_rand(-$most - 1, $most) >> mt_rand(0, $bits - 1),
        ]);
    }

    private function digits(): string
    {
        $start = $this->integer(64);

        return $start . ($start === 0 ? '' : str_repeat((string) mt_rand(), mt_rand(0, 3)));
    }

    private function uuid(int $version): string
    {
        return preg_replace('/^(.{8})(.{4}).(.{3})(.{4})/', "\$1-\$2-{$version}\$3-\$4-", bin2hex($this->bytes(16)));
    }

    private function bytes(int $count): string
    {
        return implode('', array_map(static fn(): string => chr(mt_rand(0, 255)), array_fill(0, $count, null)));
    }

    /** @param list<mixed> $choices */
    private function pick(array $choices): mixed
    {
        return $choices[mt_rand(0, count($choices) - 1)];
    }
}
