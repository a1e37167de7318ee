<?php

declare(strict_types=1);

namespace Cassandra\Exception;

/** An object was made or used in a way that cannot work. */
class LogicException extends \LogicException implements \Cassandra\Exception {}
