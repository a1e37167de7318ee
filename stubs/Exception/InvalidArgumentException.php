<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** An argument, option or bound value is not acceptable. */
class InvalidArgumentException extends \InvalidArgumentException implements \Cassandra\Exception {}
